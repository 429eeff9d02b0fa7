INSERT INTO leases (name, replica) VALUES ($1, $2)
ON CONFLICT (name) DO UPDATE SET replica = excluded.replica WHERE leases.replica = excluded.replica
