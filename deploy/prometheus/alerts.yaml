# For skillwatch itself. A failing site is told to its owner by the daemon.
groups:
  - name: skillwatch
    rules:
      - alert: SkillwatchDown
        expr: absent(up{job="skillwatch"} == 1)
        for: 5m
        labels: { severity: critical }
        annotations: { summary: "No replica answers, so no site is being watched." }
      - alert: SkillwatchHasNoDatabase
        expr: max(skillwatch_database_up) == 0
        for: 2m
        labels: { severity: critical }
        annotations: { summary: "No replica reaches the database, so no site is being watched." }
      - alert: SkillwatchAlertsAreStuck
        expr: max(skillwatch_outbox_oldest_seconds) > 600
        labels: { severity: critical }
        annotations: { summary: "A message has waited for over ten minutes. Run `skillwatch doctor`." }
      - alert: SkillwatchIsInTrouble
        expr: max(skillwatch_troubles) > 0
        for: 15m
        labels: { severity: warning }
        annotations: { summary: "A message was refused, a file is bad, or the like. Run `skillwatch status`." }
      - alert: SkillwatchRunsStartLate
        expr: histogram_quantile(0.99, sum by (le) (rate(skillwatch_start_lag_seconds_bucket[10m]))) > 30
        for: 15m
        labels: { severity: warning }
        annotations: { summary: "Runs wait for their turn. Raise `limits.browsers`, or add a replica." }
      - alert: SkillwatchMachineryFails
        expr: sum(rate(skillwatch_runs_total{cause="infra"}[15m])) / sum(rate(skillwatch_runs_total[15m])) > 0.05
        for: 15m
        labels: { severity: warning }
        annotations: { summary: "Over 5% of runs fail on our own browser or model." }
      - alert: SkillwatchMonitorsAreBlind
        expr: max(skillwatch_monitors{state="unknown"}) > 0
        for: 26h
        labels: { severity: warning }
        annotations: { summary: "Some monitors have said nothing of their site for a day." }
      - alert: SkillwatchSpendsMuch
        expr: max(skillwatch_model_spend_today_dollars) > 20
        labels: { severity: warning }
        annotations: { summary: "Models have cost over $20 today. The default `usd_per_day` is 25." }
