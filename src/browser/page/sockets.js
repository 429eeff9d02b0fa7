// In the page's own world, and in its workers. A frame on a socket passes no request guard, so a heal has this hold
// them while it presses a control that it is unsure of.
(() => {
  const { apply } = Reflect;
  const { preventDefault } = Event.prototype;
  let [isHolding, hasHeld] = [false, false];

  for (const { prototype } of [WebSocket, globalThis.RTCDataChannel].filter(Boolean)) {
    prototype.send = new Proxy(prototype.send, {
      apply(send, self, args) {
        hasHeld ||= isHolding;
        if (!isHolding) apply(send, self, args);
      },
    });
  }
  addEventListener("skillwatch:hold", () => ([isHolding, hasHeld] = [true, false]));
  addEventListener("skillwatch:release", () => ([isHolding, hasHeld] = [false, false]));
  addEventListener("skillwatch:held", (question) => hasHeld && apply(preventDefault, question, []));
})();
