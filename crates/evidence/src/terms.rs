//! What the words in a validation's tables mean.

/// Each term and its meaning. The groups' labels use these and stay short, since they name rows of the JSON.
pub const TERMS: [(&str, &str); 10] = [
    ("point", "One measurement of real servers, either published by others or recorded for this project."),
    ("fit", "The point helped to set the model's constants, so a small error proves little."),
    ("check", "The point did not help to set them. The model must predict it within its bound."),
    ("context", "The point is shown for comparison, with no bound on its error."),
    ("repeats of fit", "Check points that nearly duplicate a fit point, and so are easy to predict."),
    ("distinct", "All the other check points. They are the stricter test."),
    (
        "error",
        "How far a prediction is from its measurement, as a percentage of the measurement. Half of a group's errors are \
         no larger than its median, and nine in ten are no larger than its 9th decile.",
    ),
    (
        "band",
        "The range of eight in ten predictions when the uncertain inputs are varied. It holds a point if the measurement \
         is inside it. Its half-width is a percentage of the prediction.",
    ),
    ("miss", "A prediction that is outside its bound, or more than 25% out."),
    (
        "known miss",
        "A miss whose likely cause is printed under it. Only a few are allowed, not counting context points or those \
         that meet a threshold such as \"at most 100\". Any other miss fails the validation.",
    ),
];
