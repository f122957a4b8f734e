"""Each user's job from start to end, one module a job."""
