steps:
  - open: "{{ base_url }}/"
  - fill: { role: textbox, value: Summit }
  - press: Enter
  - wait: { text: Harbor Cafe, state: hidden }
  - read: { testid: stMetricValue, within: { testid: metric-container, has_text: Revenue }, as: number, into: revenue }
