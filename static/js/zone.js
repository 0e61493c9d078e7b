// Tells the server the browser's time zone, so that it can write clock times into text for pasting.
"use strict";
document.cookie = `kueueui_zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}; path=/; max-age=31536000; samesite=strict`;
