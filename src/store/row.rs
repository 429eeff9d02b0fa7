//! A struct that is read from a row by its fields' names. sqlx's own derive would have every build
//! compile sqlx and SQLite twice.

macro_rules! row {
    ($(#[$about:meta])* $reach:vis struct $name:ident {
        $($(#[$field_about:meta])* $field_reach:vis $field:ident: $kind:ty,)*
    }) => {
        $(#[$about])*
        $reach struct $name {
            $($(#[$field_about])* $field_reach $field: $kind,)*
        }

        impl sqlx::FromRow<'_, sqlx::any::AnyRow> for $name {
            fn from_row(row: &sqlx::any::AnyRow) -> sqlx::Result<Self> {
                Ok(Self { $($field: sqlx::Row::try_get(row, stringify!($field))?,)* })
            }
        }
    };
}

pub(super) use row;
