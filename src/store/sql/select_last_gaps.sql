SELECT monitor, MAX(began_at), MAX(ended_at) FROM gaps GROUP BY monitor
