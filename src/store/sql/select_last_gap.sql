SELECT began_at, ended_at FROM gaps WHERE monitor = $1 ORDER BY began_at DESC LIMIT 1
