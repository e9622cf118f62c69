#!/usr/bin/env python3
"""EASY backfilling, for: tracekit replay LOG --scheduler 'python3 easy.py'"""
import json
import sys


def shadow(head, idle, running):
    """When the head of the queue will fit, and the processors that it leaves over then."""
    time = None
    for end, procs in sorted((job["start"] + job["estimate"], job["procs"]) for job in running.values()):
        if idle >= head["procs"] and end > time:
            break
        time, idle = end, idle + procs
    return time, idle - head["procs"]


def decide(now, idle, queue, running):
    head = time = extra = None
    for number in sorted(queue):  # jobs are numbered in order of arrival
        job = queue[number]
        if job["procs"] > idle:
            head = head or job
            continue
        if head:
            if time is None:
                time, extra = shadow(head, idle, running)
            if now + job["estimate"] > time:
                if job["procs"] > extra:
                    continue
                extra -= job["procs"]
        idle -= job["procs"]
        running[number] = dict(queue.pop(number), start=now)
        yield number


assert json.loads(input())["version"] == 1
print(json.dumps({"version": 1}), flush=True)
queue, running = {}, {}
for message in map(json.loads, sys.stdin):
    for event in message["events"]:
        if event["event"] == "queued":
            queue[event["job"]] = event
        elif event["event"] == "corrected":
            running[event["job"]]["estimate"] = event["estimate"]
        else:  # ended or withdrawn
            queue.pop(event["job"], None)
            running.pop(event["job"], None)
    print(json.dumps({"start": list(decide(message["now"], message["idle"], queue, running))}), flush=True)
