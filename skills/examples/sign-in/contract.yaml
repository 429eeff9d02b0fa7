goal: Sign in to the billing portal.
start: "{{ base_url }}/"
effects: repeatable
inputs:
  base_url: {}
  login_host: {}
  email: {}
  password: { secret: true, hosts: ["{{ login_host }}"] }
  totp_seed: { secret: true, hosts: ["{{ login_host }}"] }
hosts: ["{{ login_host }}"]
expect:
  - { page: text, contains: Sign out }
