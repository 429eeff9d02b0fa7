{% import "parts.html" as ui %}
{% set label = name | clip(60) %}
{% set words = state ~ (" " ~ uptime | percent if uptime is not none else "") %}
{% set left = label | length * 7 + 12 %}
{% set right = words | length * 7 + 12 %}
<svg xmlns="http://www.w3.org/2000/svg" width="{{ left + right }}" height="20" role="img" aria-label="{{ name }}: {{ words }}" class="is-{{ ui.tone(state) }}">
<title>{{ name }}: {{ words }}</title>
<clipPath id="shape"><rect width="{{ left + right }}" height="20" rx="3"/></clipPath>
<g clip-path="url(#shape)">
<rect width="{{ left }}" height="20" fill="#444b58"/>
<rect x="{{ left }}" width="{{ right }}" height="20" fill="{{ {"up": "#15793f", "down": "#c4281c", "degraded": "#875700"}[state] or "#687182" }}"/>
</g>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
<text x="6" y="14" textLength="{{ left - 12 }}" lengthAdjust="spacingAndGlyphs">{{ label }}</text>
<text x="{{ left + 6 }}" y="14" textLength="{{ right - 12 }}" lengthAdjust="spacingAndGlyphs">{{ words }}</text>
</g>
</svg>
