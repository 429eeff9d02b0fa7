monitors:
  - name: home-page
    skill: home-page
    cron: "*/15 * * * *"
    inputs: { base_url: "https://example.com" }
