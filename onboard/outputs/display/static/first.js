// Runs before anything is painted, so that a screen at night never flashes the day's palette.

{
  const dark = matchMedia("(prefers-color-scheme: dark)").matches;
  const { palette = dark ? "dusk" : "day", brightness = 1 } = JSON.parse(
    localStorage.preferences ?? "{}",
  );
  document.documentElement.dataset.palette = palette;
  document.documentElement.style.setProperty("--brightness", brightness);
}
