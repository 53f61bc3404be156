"""One model of time, memory and disk, for `check`, rules' resources and the size of jobs."""
