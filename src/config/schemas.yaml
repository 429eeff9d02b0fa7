# JSON Schemas for editors, one for each kind of file. `check` has the last word: it also knows
# which inputs, outputs, skills and channels there are.

text: &text { type: [string, number, boolean] }
flag: &flag { enum: [true, false, "yes", "no", "on", "off"] }
count: &count { type: integer, minimum: 1 }
duration: &duration { type: string, pattern: '^\s*\d', description: "As in 500ms, 10s, 5m or 1h." }
texts: &texts { type: object, additionalProperties: *text }
words: &words { anyOf: [*text, { type: array, items: *text }] }
closed: &closed { type: object, additionalProperties: false }
file: &file { <<: *closed, patternProperties: { "^x-": {} } }
version: &version { const: 1 }
effects: &effects
  enum: [repeatable, irreversible]
  description: An irreversible skill is never retried, and is healed only with `rehearse`.
owner: &owner
  anyOf: [*text, { <<: *closed, properties: { email: *text, reviewer: *text } }]
target: &target { $ref: "#/definitions/target" }
match: &match
  anyOf: [*text, { <<: *closed, required: [matches], properties: { matches: *text } }]
target-keys: &target-keys
  role: { type: string, description: "An ARIA role, as in button." }
  name: *match
  label: *match
  text: *match
  placeholder: *match
  testid: *text
  css: { type: string }
  xpath: { type: string }
  within: *target
  frame: *target
  any: { type: array, minItems: 1, items: *target, description: The first of these that matches. }
  has_text: *text
  under: { <<: *text, description: "The heading, label or term that introduces it." }
  column: { <<: *text, description: The header of its column. }
  filter:
    type: array
    items:
      <<: *closed
      properties:
        { has: *target, has_no: *target, is: { anyOf: [*target, { type: array, items: *target }] }, contains: *text, matches: *text, not_matches: *text, description: *text }
  nth: { type: integer, not: { const: 0 }, description: "Which of several matches, from 1. The last is -1." }
  count_hidden: *flag
offset: &offset { type: array, items: { type: integer }, minItems: 2, maxItems: 2 }
read-keys: &read-keys
  <<: *target-keys
  attribute: *text
  property: { enum: [text, name, value, checked, enabled, editable, focused, roles, url, title] }
  as: { enum: [text, number] }

steps:
  <<: *file
  title: steps.yaml
  required: [steps]
  properties:
    version: *version
    steps: { type: array, minItems: 1, items: { $ref: "#/definitions/step" } }
    finally:
      description: Clean-up, after the checks, in every attempt.
      type: [array, "null"]
      items: { $ref: "#/definitions/step" }
  definitions:
    target: { <<: *closed, properties: *target-keys }
    step:
      anyOf:
        - enum: [back, reload]
        - <<: *closed
          properties:
            use: { type: string, description: "Another skill's steps." }
            open: { type: string }
            back: {}
            reload: {}
            click:
              <<: *closed
              properties: { <<: *target-keys, count: { enum: [1, 2, 3] }, button: { enum: [left, middle, right] }, hold: *words, at: *offset }
            hover: *target
            check: *target
            uncheck: *target
            fill: { <<: *closed, required: [value], properties: { <<: *target-keys, value: *text, typed: *flag } }
            select: { <<: *closed, required: [value], properties: { <<: *target-keys, value: *text } }
            press:
              anyOf: [*text, { <<: *closed, required: [key], properties: { <<: *target-keys, key: *text } }]
            drag: { <<: *closed, required: [from], properties: { from: *target, to: *target, by: *offset } }
            scroll: { <<: *closed, properties: { <<: *target-keys, by: *offset } }
            upload: { <<: *closed, required: [file], properties: { <<: *target-keys, file: *text } }
            download: { <<: *closed, required: [into], properties: { <<: *target-keys, into: *text } }
            wait:
              anyOf:
                - *duration
                - { <<: *closed, properties: { <<: *target-keys, state: { enum: [visible, hidden] }, url: *text } }
            read:
              <<: *closed
              required: [into]
              properties:
                <<: *read-keys
                into: *text
                all: *flag
                assert: { <<: *flag, description: "The contract's checks on this output have to hold here." }
                fields: { type: object, additionalProperties: { <<: *closed, properties: *read-keys } }
                more: { <<: *closed, properties: { click: *target, scroll: { const: end }, max: *count, key: *text } }
                max: *count
                key: *text
            dialog: { enum: [accept, dismiss] }
            tab: { anyOf: [{ enum: [newest, opened, first, new, close] }, { <<: *closed, properties: { url: *text } }] }
            http:
              <<: *closed
              required: [url]
              properties:
                url: *text
                method: *text
                headers: *texts
                json: {}
                form: *texts
                body: *text
                status: { anyOf: [&status { type: integer, minimum: 200, maximum: 599 }, { type: array, items: *status }] }
                into: *text
                select: *text
            eval: { <<: *closed, required: [script], properties: { script: *text, into: *text } }
            tool: { <<: *closed, required: [name], properties: { name: *text, with: { type: object }, into: *text } }
            optional: *flag
            drop_writes: { <<: *flag, description: Whatever the step would write is not sent. }
            timeout: *duration
            id: *text
            unless: { <<: *target, description: Skip the step if this shows. }
            with: *texts
            hints: { type: array, items: *target, description: "Other names of the element, for a heal." }

check: &check
  <<: *closed
  properties:
    output: { type: string, description: "An output's name. Dots reach into records." }
    page: { enum: [url, title, text, status, cls, console_errors] }
    header: { type: string }
    timing: { <<: *text, description: "run, a step's id, ttfb, fcp, lcp or inp." }
    equals: {}
    contains: *text
    lacks: *text
    matches: *text
    roles: *text
    min: *text
    max: *text
    count: { anyOf: [{ type: integer }, { <<: *closed, properties: { min: { type: integer }, max: { type: integer } } }] }
    schema: { type: [object, boolean] }
    not: { <<: *closed, properties: { equals: {}, matches: *text } }
    judge: { type: string, description: A sentence that a model judges. }
checks: &checks { anyOf: [*check, { type: array, minItems: 1, items: *check }] }

contract:
  <<: *file
  title: contract.yaml
  if: { required: [extends] }
  else: { required: [effects, expect] }
  properties:
    version: *version
    goal: *text
    start: { type: string, description: Where a model or a search begins. }
    effects: *effects
    inputs:
      type: [object, "null"]
      additionalProperties:
        type: [object, "null"]
        additionalProperties: false
        properties: { default: *text, secret: *flag, hosts: *words, description: *text }
    expect: *checks
    warn: { anyOf: [*check, { type: [array, "null"], items: *check }], description: "The run passes, and the monitor is degraded." }
    examples: { type: array, items: *texts, description: Other inputs that a heal must pass too. }
    hosts: *words
    network: { enum: [open, strict] }
    forbid: *words
    background: *words
    rehearse: *texts
    allow: { anyOf: [&allowance { enum: [shortcuts, http, eval, tools] }, { type: array, items: *allowance }] }
    outcomes: { type: object, additionalProperties: *checks }
    extends: { type: string }

window: &window { <<: *closed, properties: { cron: *text, for: *duration, from: *text, until: *text } }
alerting: &alerting
  channels: *words
  alert_after: *count
  recover_after: *count
  remind: { anyOf: [*duration, { enum: [never, false, "no", "off"] }] }
  escalate: { <<: *closed, required: [after], properties: { after: *duration, email: *text, channels: *words } }
  maintenance: { anyOf: [*window, { type: array, items: *window }] }
  certificates: { anyOf: [*duration, { type: array, items: *duration }, { enum: [never, false, "no", "off"] }] }
given: &given { anyOf: [*text, { <<: *closed, required: [secret], properties: { secret: *text } }] }
environment: &environment
  <<: *closed
  type: [object, "null"]
  properties: &environment-keys
    <<: *alerting
    skill: { type: string, description: Its path below skills/. }
    cron: { type: string, description: "5 fields, 6 with seconds, or @daily." }
    every: *duration
    timezone: { type: string }
    owner: *owner
    inputs: { type: [object, "null"], additionalProperties: *given }
    retries: { type: integer, minimum: 0 }
    heal: *flag
    timeout: *duration
    tags: *words
    session: *text
    effects: *effects
    lock: { <<: *text, description: Monitors with the same lock run one at a time. }
    use_pending: { enum: [model-free, always, never] }
    improve: { enum: [time, steps] }
    viewport: { anyOf: [{ type: string }, { <<: *closed, properties: { width: *count, height: *count } }] }
    locale: *text
    headers: { type: object, additionalProperties: *given }
    basic_auth: { <<: *closed, required: [username, password], properties: { username: *given, password: *given } }
    proxy: *given
    ca: { type: string }
    deliver: *words
    browser: { <<: *words, description: "Names from the settings' `browsers`, tried in order." }
monitor: &monitor
  <<: *closed
  properties:
    <<: *environment-keys
    name: *text
    each: { type: object, additionalProperties: *environment, description: One monitor for each environment. }

schedule:
  <<: *file
  title: schedules/*.yaml
  properties:
    version: *version
    defaults: *monitor
    monitors: { type: [array, "null"], items: *monitor }

source: &source { <<: *closed, minProperties: 1, maxProperties: 1, properties: { env: { type: string }, file: { type: string } } }
value: &value { anyOf: [*text, *source] }
person: &person { anyOf: [*text, *source, { <<: *closed, properties: { email: *value, reviewer: *value } }] }
model: &model
  <<: *closed
  properties:
    api: { anyOf: [{ enum: [anthropic, openai] }, *source] }
    url: *value
    name: *value
    key: *value
    price: { <<: *closed, properties: { input: *text, output: *text, cache_read: *text, cache_write: *text } }
    images: *flag
    extra: { type: object }

settings:
  <<: *file
  title: skillwatch.yaml
  type: [object, "null"]
  properties:
    version: *version
    listen: *value
    public_url: { <<: *value, description: Where people reach the dashboard. }
    dashboard:
      <<: *closed
      properties:
        token: *value
        proxy: { <<: *closed, required: [header, from], properties: { header: *text, from: *words } }
    database: { <<: *value, description: The address of PostgreSQL. }
    state: *value
    secrets_dir: *value
    owner: *person
    operator: *person
    repo:
      <<: *closed
      required: [url]
      properties:
        forge: { anyOf: [{ enum: [github, gitea] }, *source] }
        url: *value
        token: *value
        poll: *value
        branch: *value
        path: *value
        api_url: *value
        name: *value
        app: { <<: *closed, required: [id, key], properties: { id: *value, key: *value } }
        author: *value
        signing_key: *value
        labels: *words
        screenshots: *value
        max_open: *value
        max_per_hour: *value
    email: { <<: *closed, properties: { smtp: *value, from: *value } }
    limits:
      <<: *closed
      properties:
        { step: *value, run: *value, heal: *value, model_reply: *value, take_over: *value, browsers: *value, heals: *value, per_host: *value }
    sandbox: *value
    browser_socket: *value
    session_key: *value
    browsers:
      type: object
      additionalProperties:
        <<: *closed
        required: [provider]
        properties:
          provider: { enum: [browserbase, kernel, steel, hyperbrowser, browser-use, browser_use, anchor, cdp, local] }
          url: *value
          key: *value
          params: { type: object }
    models: { <<: *closed, properties: { default: *model, executor: *model, teacher: *model, judge: *model } }
    budget:
      <<: *closed
      properties:
        { usd_per_heal: *value, usd_per_day: *value, tokens_per_heal: *value, tokens_per_day: *value, rounds: *value, turns: *value }
    channels:
      type: object
      additionalProperties:
        <<: *closed
        required: [kind]
        properties:
          kind: { enum: [slack, teams, discord, ntfy, telegram, pagerduty, webhook] }
          url: *value
          causes:
            anyOf:
              - &cause { enum: [outage, wrong_result, drift, blocked, auth, infra, degraded, certificate] }
              - { type: array, items: *cause }
          secret: *value
          body: { type: [string, object, array], description: "A webhook's JSON, with templates in its strings." }
          headers: { type: object, additionalProperties: *value }
          routing_key: *value
          token: *value
          chat_id: *value
    status_page: { <<: *closed, required: [tags], properties: { title: *text, tags: *words } }
    alerts: { <<: *closed, properties: *alerting }
    heartbeat: { anyOf: [*text, *source, { <<: *closed, properties: { url: *value, every: *value } }] }
    probe: *value
    retention: { <<: *closed, properties: { age: *value, size: *value } }
