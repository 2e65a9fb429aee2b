// The lines to paste into a client. They name the address that reached this page, as that is known to work.

import { byId, show } from "./dom.js";
import { bytes, count } from "./format.js";
import { requests } from "./overview.js";

export function offerCommands() {
  // A shell would take the brackets of an IPv6 address for a pattern.
  const address = location.hostname.startsWith("[") ? `'${location.origin}'` : location.origin;
  show("setup-line", `sudo aptriever setup ${address}`);
  show("proxy-line", `echo 'Acquire::http::Proxy "${location.origin}";' | sudo tee /etc/apt/apt.conf.d/01proxy-aptriever`);
  for (const button of document.querySelectorAll(".command button")) button.addEventListener("click", () => copy(button));
}

// navigator.clipboard is missing on plain http, which is how a LAN sees this page.
function copy(button) {
  getSelection().selectAllChildren(button.previousElementSibling);
  if (!document.execCommand("copy")) return;
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

export function drawReach(s) {
  const loopback = /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);
  const yours = requests(s.yours);
  show("reach",
    yours > 0 && `Your machine has made ${count(yours, "request")} here, for ${bytes(s.yours.served_bytes)}. `,
    s.mode !== "lan" && "In laptop mode, only the daemon's own machine and its containers are served.",
    s.mode === "lan" && loopback && `On other machines, write this one's name in place of ${location.hostname}.`);
}
