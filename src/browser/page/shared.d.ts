// What Rust puts before the scripts.

/** `src/matching/generated_id.regex` */
declare const GENERATED_ID: RegExp;
