//! Figures for people to read: about three digits, and a unit.

/// `250 ms`, `73 s`, `9.1 min`, `58 h` or `6 days`.
pub fn show_duration(seconds: f64) -> String {
    let (amount, unit) = match seconds.abs() {
        0.0 => (0.0, "s"),
        ..0.001 => (seconds * 1e6, "µs"),
        ..0.9995 => (seconds * 1e3, "ms"),
        ..120.0 => (seconds, "s"),
        ..7200.0 => (seconds / 60.0, "min"),
        ..259_200.0 => (seconds / 3600.0, "h"),
        _ => (seconds / 86_400.0, "days"),
    };
    format!("{} {unit}", short(amount))
}

/// `512 B` or `3.2 GB`, in powers of 1024 as PostgreSQL counts.
pub fn show_size(bytes: f64) -> String {
    let mut amount = bytes;
    for unit in ["B", "kB", "MB", "GB", "TB"] {
        if amount.abs() < 999.5 {
            return format!("{} {unit}", short(amount));
        }
        amount /= 1024.0;
    }
    format!("{} PB", short(amount))
}

/// `4.5`, `18,300` or `13 million`.
pub fn show_count(count: f64) -> String {
    match count.abs() {
        ..1000.0 => short(count),
        ..10_000.0 => show_whole((count / 10.0).round() * 10.0),
        ..100_000.0 => show_whole((count / 100.0).round() * 100.0),
        ..999_500.0 => show_whole((count / 1000.0).round() * 1000.0),
        ..999_500_000.0 => format!("{} million", short(count / 1e6)),
        _ => format!("{} billion", short(count / 1e9)),
    }
}

/// The nearest whole number with every digit: `18,309`.
pub fn show_whole(count: f64) -> String {
    let digits = format!("{:.0}", count.abs());
    let mut grouped = String::from(if count <= -0.5 { "-" } else { "" });
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

fn short(amount: f64) -> String {
    match amount.abs() {
        ..0.995 => ((amount * 100.0).round() / 100.0 + 0.0).to_string(),
        ..9.95 => ((amount * 10.0).round() / 10.0).to_string(),
        _ => show_whole(amount),
    }
}
