// Takes an origin's storage out as JSON and puts it back, and fetches a file.

/** A larger database is a cache, not a sign-in. */
const MOST_DATABASE_CHARACTERS = 1 << 20;
const MOST_RECORDS = 5000;

/**
 * @typedef {{ name: string, keyPath: string | string[], unique: boolean, multiEntry: boolean }} SavedIndex
 * @typedef {{ name: string, keyPath: string | string[] | null, autoIncrement: boolean, indexes: SavedIndex[], records: [unknown, unknown][] }} SavedStore
 * @typedef {{ name: string, version: number, stores: SavedStore[] }} SavedDatabase
 */

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** As JSON, with each object tagged by its type. Throws for what cannot leave the browser, such as a key. @param {any} value @returns {unknown} */
function pack(value) {
  if (value === null || ["string", "boolean"].includes(typeof value) || Number.isFinite(value)) return value;
  if (typeof value !== "object") return [typeof value, String(value)];
  const type = value[Symbol.toStringTag] ?? value.constructor.name;
  if (value instanceof Date) return [type, value.getTime()];
  if (value instanceof ArrayBuffer) return [type, [...new Uint8Array(value)]];
  if (Symbol.iterator in value) return [type, [...value].map(pack)];
  if (type !== "Object") throw new TypeError(type);
  return [type, Object.entries(value).map(pack)];
}

/** @param {any} packed @returns {any} */
function unpack(packed) {
  if (!Array.isArray(packed)) return packed;
  const [type, content] = packed;
  if (type === "undefined") return undefined;
  if (type === "number" || type === "bigint") return (type === "number" ? Number : BigInt)(content);
  if (type === "Date") return new Date(content);
  const items = content.map(unpack);
  if (type === "ArrayBuffer") return new Uint8Array(items).buffer;
  if (type === "Array") return items;
  return type === "Object" ? Object.fromEntries(items) : new /** @type {any} */ (globalThis)[type](items);
}

/** @param {IDBObjectStore} store @returns {Promise<SavedStore>} */
async function saveStore(store) {
  const indexes = [...store.indexNames].map((name) => store.index(name)).map(({ name, keyPath, unique, multiEntry }) => ({ name, keyPath, unique, multiEntry }));
  const [keys, values] = await Promise.all([resultOf(store.getAllKeys(null, MOST_RECORDS + 1)), resultOf(store.getAll(null, MOST_RECORDS + 1))]);
  if (keys.length > MOST_RECORDS) throw new RangeError(store.name);
  return { name: store.name, keyPath: store.keyPath, autoIncrement: store.autoIncrement, indexes, records: keys.map((key, place) => [pack(key), pack(values[place])]) };
}

/** Whole or not at all, as half a database could break the site. @param {IDBDatabaseInfo} info @returns {Promise<SavedDatabase[]>} */
async function saveDatabase({ name = "" }) {
  const opening = indexedDB.open(name);
  // The page has deleted it since it was listed.
  opening.onupgradeneeded = () => opening.transaction?.abort();
  const database = await resultOf(opening);
  try {
    const stores = await Promise.all([...database.objectStoreNames].map((store) => saveStore(database.transaction(store).objectStore(store))));
    return JSON.stringify(stores).length > MOST_DATABASE_CHARACTERS ? [] : [{ name, version: database.version, stores }];
  } finally {
    database.close();
  }
}

/** @param {SavedDatabase} saved */
async function restoreDatabase({ name, version, stores }) {
  const opening = indexedDB.open(name, version);
  opening.onupgradeneeded = () => {
    for (const { name, keyPath, autoIncrement, indexes, records } of stores) {
      const store = opening.result.createObjectStore(name, { keyPath, autoIncrement });
      for (const index of indexes) store.createIndex(index.name, index.keyPath, index);
      for (const [key, value] of records) store.put(unpack(value), keyPath === null ? unpack(key) : undefined);
    }
  };
  (await resultOf(opening)).close();
}

async function storageContents() {
  try {
    const plain = { origin: location.origin, local: Object.entries(localStorage), session: Object.entries(sessionStorage) };
    // One that the page keeps locked must not hold up the run.
    const saving = (await indexedDB.databases()).map((info) => Promise.race([saveDatabase(info).catch(() => []), pause(1000).then(() => [])]));
    return { ...plain, databases: (await Promise.all(saving)).flat() };
  } catch {
    // A blank or sandboxed page has no storage.
    return null;
  }
}

/** @param {{ local: [string, string][], session: [string, string][], databases?: SavedDatabase[] }} saved */
async function restoreStorage({ local, session, databases = [] }) {
  for (const [key, value] of local) localStorage.setItem(key, value);
  for (const [key, value] of session) sessionStorage.setItem(key, value);
  // One that cannot be restored costs a sign-in.
  await Promise.allSettled(databases.map(restoreDatabase));
}

/** A file in base64, or null if it cannot be had. @param {string} url @param {number} mostBytes */
async function fetchFile(url, mostBytes) {
  const answer = await fetch(url).catch(() => null);
  const file = answer?.ok ? await answer.blob() : null;
  if (!file || file.size > mostBytes) return null;
  const reader = new FileReader();
  reader.readAsDataURL(file.slice(0, file.size, "application/octet-stream"));
  await new Promise((resolve) => reader.addEventListener("loadend", resolve));
  return String(reader.result).split(",")[1] ?? "";
}
