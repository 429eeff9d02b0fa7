goal: Download last month's invoice.
start: "{{ base_url }}/"
effects: repeatable
inputs:
  base_url: {}
  login_host: {}
  email: {}
  password: { secret: true }
  totp_seed: { secret: true }
  month: { default: "{{ today | add_months(-1) | date('%B %Y') }}" }
expect:
  # The type comes from the file's content, so an error page named .pdf fails.
  - { output: invoice.type, equals: application/pdf }
