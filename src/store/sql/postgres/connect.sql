-- A replica that freezes in a transaction must lose its row locks before it loses its place.
SET idle_in_transaction_session_timeout = '10s';
SET statement_timeout = '60s'
