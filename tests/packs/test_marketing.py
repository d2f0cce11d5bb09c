"""The marketing pack: code gives every date and amount, and copy keeps to the product's facts."""

import csv

import pytest

LINE = {"line": "Hot for 12 hours"}


@pytest.fixture
def marketing(pack):
    def activity(given):
        priority = {"Email": "high", "Social media": "medium"}.get(given["channel"], "low")
        return {"activity": "Show the flask | <b>now</b>.", "measure": "Orders", "priority": priority}

    project = pack("marketing")
    project.says = {"copywriter": LINE, "strategist": activity}
    return project


def test_a_plan_adds_up_to_its_budget(marketing):
    run = marketing.team.run("campaign", marketing.example("campaign") | {"budget": 1000.75})
    assert [line["amount"] for line in run.output["channels"]] + [run.output["reserve"]] == [450, 300, 150, 100.75]
    page = marketing.rendered(run, "campaign.md")
    assert "2027-03-01 – 2027-03-28" in page
    assert "<td>Show the flask | &lt;b&gt;now&lt;/b&gt;.</td>" in page


def test_a_chinese_plan_with_channels_by_their_chinese_names(marketing):
    marketing.says["copywriter"] = (LINE, {"line": "全网第一的保温杯"}, {"line": "保温12小时"})
    marketing.says["strategist"] = {"activity": "请通勤的人试用。", "measure": "订单数", "priority": "high"}
    plan = marketing.read(marketing.team.run("campaign", marketing.example("campaign.zh")), "campaign.md")
    assert plan.startswith("# 活动方案\n\n> 保温12小时\n")
    assert "| 门店 | 请通勤的人试用。 | 订单数 | 高 | 13,500.00 |" in plan


@pytest.mark.parametrize(
    ("given", "message"), [({"channels": ["radio"]}, "no channel 'radio'"), ({"start": "01/03/2027"}, "year first")]
)
def test_a_wrong_brief_is_refused_before_any_model_call(marketing, given, message):
    run = marketing.team.run("campaign", marketing.example("campaign") | given)
    assert (message in run.error, marketing.model.requests) == (True, [])


@pytest.mark.parametrize("draft", ["Hot for 24 hours", "Now 50% off", "The BEST flask", "Hot " * 15])
def test_a_headline_that_invents_boasts_or_runs_long_is_sent_back(marketing, draft):
    marketing.says["copywriter"] = ({"line": draft}, LINE)
    run = marketing.team.run("materials", marketing.example("campaign") | {"channels": ["search"]})
    assert run.output["headlines"] == [LINE["line"]]


def test_a_claim_that_i_add_to_the_rules_is_refused_in_any_letter_case(marketing):
    marketing.edit("rules.yaml", "[guarantee,", "[Award-Winning, guarantee,")
    marketing.says["copywriter"] = ({"line": "An award-winning flask"}, LINE)
    run = marketing.team.run("materials", marketing.example("campaign") | {"channels": ["search"]})
    assert run.output["headlines"] == [LINE["line"]]


def test_the_materials_list_is_by_due_date_and_holds_no_formula(marketing):
    marketing.says["copywriter"] = {"line": "=HOT()"}
    run = marketing.team.run("materials", marketing.example("campaign") | {"channels": [" Email", "social", "email"]})
    assert list(csv.reader(marketing.read(run, "materials.csv").splitlines())) == [
        ["Due", "Channel", "Material", "Format", "Headline"],
        ["2027-02-15", "Social media", "Short video", "1080 × 1920 px, 15 s", "'=HOT()"],
        ["2027-02-22", "Social media", "Feed post", "1080 × 1350 px", "'=HOT()"],
        ["2027-02-24", "Email", "Launch email", "600 px HTML", "'=HOT()"],
    ]


def test_a_digest_keeps_each_price_with_its_competitor_and_lists_what_did_not_open(marketing, site):
    def profile(given):
        return {"offer": "A flask", "price": "£" + given["page"].split("£")[1].rstrip("."), "news": ""}

    marketing.says["analyst"] = ({"offer": "A flask", "price": "£14.50", "news": ""}, profile)
    sources = {
        "Peak": site.page("peak", "Peak", "Our flask costs £32."),
        "Gone": f"{site.url}/gone.html",
        "Cuppa": "library/cuppa.md",
    }
    competitors = [{"name": name, "source": source} for name, source in sources.items()]
    run = marketing.team.run("competitors", {"competitors": competitors})

    digest = marketing.read(run, "competitors.md")
    assert "| Peak | A flask | £32 | not stated |" in digest
    assert "| Cuppa | A flask | £14.50 | not stated |" in digest
    assert "## Missing data\n\n- **Gone**" in digest

    site.page("peak", "Peak", "Our flask costs £29.")
    marketing.says["analyst"] = profile
    again = marketing.team.run("competitors", {"competitors": competitors})
    assert ([one["price"] for one in again.output["profiles"]], again.usage.calls) == (["£29", "£14.50"], 1)
