INSERT INTO totp_codes (seed_hash, expires) VALUES ($1, $2)
ON CONFLICT (seed_hash) DO UPDATE SET expires = excluded.expires WHERE totp_codes.expires < excluded.expires
