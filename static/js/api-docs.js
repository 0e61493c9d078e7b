"use strict";
{
  const element = document.getElementById("api-docs");
  const root = document.documentElement;
  const followTheme = () => root.classList.toggle("dark-mode", root.dataset.bsTheme === "dark");
  document.addEventListener("themechange", followTheme);
  followTheme();

  SwaggerUIBundle({
    domNode: element,
    url: element.dataset.schema,
    validatorUrl: null, // the default is a service on the internet
    requestInterceptor(request) {
      request.headers["X-CSRFToken"] = element.dataset.csrf;
      return request;
    },
  });
}
