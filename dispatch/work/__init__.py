"""Background work. The job's row is the truth; a Celery message only says which row to look at.

To add a kind of job: subclass `queues.jobs.Job`, register a function for it in `dispatch.tasks`, and `enqueue` a row.
"""
