# Jobs are many and alike; the default scheduler would solve an integer program after each one.
scheduler: greedy
# voxdecode locks the results folder itself, with a lock that a killed run cannot leave behind.
nolock: true
