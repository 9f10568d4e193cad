//! Messages for the user. Unlike `eprintln!`, these do not panic when nobody reads standard error.

/// Writes text to standard error as it is.
#[macro_export]
macro_rules! tell {
    ($($format:tt)*) => {{
        _ = ::std::io::Write::write_fmt(&mut ::std::io::stderr(), format_args!($($format)*));
    }};
}

/// Writes a line to standard error.
#[macro_export]
macro_rules! tell_line {
    ($($format:tt)*) => {
        $crate::tell!("{}\n", format_args!($($format)*))
    };
}
