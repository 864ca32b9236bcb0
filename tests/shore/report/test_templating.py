import json

from onboard.shore.report.templating import _TEMPLATES

HOSTILE = '</script><img src=x onerror="alert(1)">\x1b'


def test_outside_text_stays_text():
    page = _TEMPLATES.from_string(
        """{% extends "report/templates/base.html" %}
        {% import "report/templates/parts.html" as parts %}
        {% block title %}{{ name }}{% endblock %}
        {% block body %}{{ parts.notes([name]) }}{{ parts.figures([(name, none)]) }}
        {% call parts.table([name]) %}<tr><td>{{ name }}{% endcall %}
        <script id="data">{{ [name]|json }}</script>{% endblock %}"""
    ).render(name=HOSTILE)
    assert "<img" not in page
    assert "\x1b" not in page
    assert page.count("&lt;img") == 6
    assert "<b>–</b>" in page
    assert json.loads(page.split('id="data">')[1].split("</script>")[0]) == [HOSTILE]
