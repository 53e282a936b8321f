mod bad_input;
mod files;
mod properties;
mod recorded;
mod rules;
mod splits;
mod story;
