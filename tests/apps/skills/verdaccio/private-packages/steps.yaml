steps:
  - open: "{{ base_url }}/"
  - click: { testid: header--button-login }
  - fill: { placeholder: Your username, value: admin }
  - fill: { placeholder: Your strong password, value: "{{ password }}" }
  - click: { role: button, name: Sign In }
  - wait: { text: "@acme/billing" }
  - read: { css: .package-title, all: true, into: packages }
