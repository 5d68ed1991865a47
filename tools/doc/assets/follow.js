// Added to the pages that `kite doc --serve` sends: reloads after a build, or shows why it failed.

(() => {
  const PERIOD = 400;
  const edition = document.currentScript?.dataset.edition;
  const errors = document.createElement("pre");
  errors.setAttribute("role", "alert");
  errors.style.cssText =
    "position: fixed; inset: auto 0 0; z-index: 9; max-height: 60vh; margin: 0; padding: 1rem; overflow: auto;" +
    "background: #3b1212; color: #ffe9e6; font: 13px / 1.35 monospace";

  async function follow() {
    const status = await fetch("/.status").then(
      (response) => response.json(),
      () => ({ edition, errors: "The server has stopped." }),
    );
    if (status.edition !== edition) return location.reload();
    if (errors.textContent !== status.errors) errors.textContent = status.errors;
    if (status.errors === "") errors.remove();
    else if (!errors.isConnected) document.body.append(errors);
    setTimeout(follow, PERIOD);
  }

  follow();
})();
