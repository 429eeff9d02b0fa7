steps:
  - open: "{{ base_url }}/"
  - click: { css: "#_readline_input" }
  - fill: { css: "#_readline_input", value: "zscore bestsellers mug" }
  - press: Enter
  - read: { css: "#commandLineOutput", assert: true, into: answer }
