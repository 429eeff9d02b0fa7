INSERT INTO openings (opened_at) VALUES ($1)
