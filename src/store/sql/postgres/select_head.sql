SELECT head FROM replicas WHERE head IS NOT NULL ORDER BY fetched_at DESC LIMIT 1
