// Gives a file input a file, in a browser that cannot read our disk.
/** @type {(this: HTMLInputElement, name: string, type: string, base64: string) => void} */
(function (name, type, base64) {
  const chosen = new DataTransfer();
  chosen.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name, { type }));
  this.files = chosen.files;
  for (const kind of ["input", "change"]) this.dispatchEvent(new Event(kind, { bubbles: true }));
});
