SELECT name FROM leases WHERE replica = $1
