/** A VM also hears of the events of its neighbours, so it looks for its own name in each. */
export const noticeCheck = `def is_given_notice(fetch):
    import json

    headers = {"Metadata": "true"}
    events = json.loads(fetch("/metadata/scheduledevents?api-version=2020-07-01", headers))["Events"]
    names = [name.lower() for event in events if event["EventType"] == "Preempt" for name in event["Resources"]]
    own_name = "/metadata/instance/compute/name?api-version=2021-02-01&format=text"
    return bool(names) and fetch(own_name, headers).strip().lower() in names`;
