DELETE FROM leases WHERE name = $1 AND replica = $2
