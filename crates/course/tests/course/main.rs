mod files;
mod lessons;
mod take;
