//! The loop of executor, teacher and judge, with scripted models over HTTP.
