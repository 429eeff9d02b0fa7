<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="skillwatch" tests="{{ runs | length }}" failures="{{ failed }}" errors="{{ error }}" skipped="{{ skipped }}">
{% for run in runs %}
    <testcase classname="{{ run.skill }}" name="{{ run.name }}" time="{{ run.duration_ms / 1000 }}">
{% if run.status == "skipped" %}
      <skipped message="{{ run.message }}"/>
{% elif run.status != "passed" %}
{% set tag = "failure" if run.status == "failed" else "error" %}
      <{{ tag }} type="{{ run.cause or "skill" }}" message="{{ run.message | lines | first }}">{{ run.message }}</{{ tag }}>
{% endif %}
{% if run.warnings %}      <system-out>{% for it in run.warnings %}warning: expected {{ it.expected }}, and got {{ it.actual }}&#10;{% endfor %}</system-out>
{% endif %}    </testcase>
{% endfor %}
  </testsuite>
</testsuites>
