//! What a team needs of a monitor besides pass and fail.

mod chats;
mod files;
mod history;
mod status_page;
mod warnings;
