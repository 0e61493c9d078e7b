// Runs before the first paint, so that a dark page never flashes white. Sends `themechange` on the document.
"use strict";
{
  const KEY = "kueueui-theme";
  const root = document.documentElement;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const systemTheme = () => (prefersDark.matches ? "dark" : "light");

  const apply = () => {
    root.dataset.bsTheme = localStorage.getItem(KEY) ?? systemTheme();
    document.dispatchEvent(new Event("themechange"));
  };

  document.addEventListener("click", (event) => {
    if (!event.target.closest("[data-theme-toggle]")) return;
    const theme = root.dataset.bsTheme === "dark" ? "light" : "dark";
    // Choosing the system's own theme goes back to following the system.
    if (theme === systemTheme()) localStorage.removeItem(KEY);
    else localStorage.setItem(KEY, theme);
    apply();
  });
  prefersDark.addEventListener("change", apply);
  addEventListener("storage", apply);
  apply();
}
