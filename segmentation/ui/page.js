if (!window.isSetUp) {
  window.isSetUp = true;

  // Streamlit makes a stop for the Back button of every change to the address. Only another page is one.
  const push = history.pushState.bind(history);
  history.pushState = (state, title, url) =>
    new URL(url, location).pathname === location.pathname ? history.replaceState(state, title, url) : push(state, title, url);

  // A widget gives its label to a screen reader as Markdown, with the backslashes that keep users' text plain.
  const spoken = new WeakMap();
  new MutationObserver(() => {
    for (const element of document.querySelectorAll('[aria-label*="\\\\"]')) {
      const label = element.getAttribute("aria-label");
      if (spoken.get(element) === label) continue;
      spoken.set(element, label.replace(/\\([!-/:-@[-`{-~])/g, "$1").replaceAll("\u2060", ""));
      element.setAttribute("aria-label", spoken.get(element));
    }
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["aria-label"] });

  // An edit may reach the server only when its box loses focus, which is the very click that needs it. So a click on
  // a download, or on another page after typing, is held until the server has answered a message with every widget's
  // value. A hidden button sends that message, and the page counts the answers.
  const DOWNLOAD = "[class*=st-key-download-]";
  const PAGE_LINK = "[data-testid=stTopNavLink], [data-testid=stSidebarNavLink], [data-testid=stPageLink-NavLink]";
  const find = (selector) => document.querySelector(selector);
  const answers = () => find("[data-answers]")?.dataset.answers;
  const isBusy = () => find("[data-testid=stApp]").dataset.testScriptState !== "notRunning" || find("[data-stale=true]");
  const pause = () => new Promise((resume) => setTimeout(resume, 50));
  let held = null, hasTyped = false, isPressed = false;

  async function hold(click) {
    held = click;
    document.activeElement.blur();
    await pause();
    const before = answers();
    for (let round = 0; answers() === before && held === click; round++) {
      // A later message can cut this one short. A server that does not answer must not trap the visitor on the page.
      if (round % 40 === 0) find(".st-key-send-values button")?.click();
      if (round > 100 && !click.waitsForPage) break;
      await pause();
    }
    while (held === click && (isPressed || (click.waitsForPage && isBusy()))) await pause();
    if (held !== click) return;
    held = null;
    hasTyped = false;
    click.repeat();
  }

  function download(name) {
    // What such a box shows never reached the server.
    const invalid = find("[data-testid=stMain] :is(input, [role=spinbutton])[aria-invalid=true]");
    invalid ? invalid.focus() : find(`.${CSS.escape(name)} button`)?.click();
  }

  function clickToHold(event) {
    if (!event.isTrusted || event.button || event.ctrlKey || event.metaKey) return null;
    const box = event.target.closest?.(DOWNLOAD), link = event.target.closest?.(PAGE_LINK);
    if (box && event.target.closest("button:enabled")) {
      const name = [...box.classList].find((each) => each.startsWith("st-key-download-"));
      return { waitsForPage: true, repeat: () => download(name) };
    }
    const again = () => [...document.querySelectorAll(PAGE_LINK)].find((each) => each.href === link.href);
    return link && (hasTyped || held) ? { repeat: () => (link.isConnected ? link : again())?.click() } : null;
  }

  const listen = (type, listener) => document.addEventListener(type, listener, true);
  for (const type of ["beforeinput", "input", "keydown"])
    listen(type, (event) => (hasTyped ||= event.target.matches?.("input:not([type=file]), textarea, [role=spinbutton]")));
  // The new value may move the button away before it is released, so the press is what counts.
  let pressed = null;
  listen("mousedown", (event) => {
    isPressed = event.button === 0;
    if ((pressed = clickToHold(event))) hold(pressed);
  });
  for (const type of ["mouseup", "dragend"]) listen(type, () => (isPressed = false));
  listen("click", (event) => {
    const byMouse = event.isTrusted && event.detail > 0 && pressed;
    const byKeyboard = !byMouse && clickToHold(event);
    if (byKeyboard) hold(byKeyboard);
    if (byMouse || byKeyboard) {
      event.preventDefault();
      event.stopPropagation();
    } else if (event.target.closest?.("[data-testid=stSidebarNavLink]")) {
      // On a phone the pages are in a menu, which Streamlit leaves open over the page that was chosen.
      setTimeout(() => find("[data-testid=stSidebarCollapseButton] button")?.click(), 50);
    }
  });
}
