mod drills;
mod files;
mod lessons;
mod take;
