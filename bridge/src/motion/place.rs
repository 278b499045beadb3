//! On which clock one entity is drawn, and how it gets from one to the other.

use super::clock::MAX_STRETCH;
use super::moment::Moment;

/// The two times at which things are drawn.
#[derive(Clone, Copy, Debug)]
pub(super) struct Times {
    pub(super) picture: Moment,
    pub(super) view: Moment,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Place {
    Predicted,
    /// Between the two, so that the entity keeps to its real path and never runs backwards.
    Switching(Moment),
    /// It is no longer predicted, so nothing is known of its path up to here. It stays as it was
    /// last drawn until the view has come as far.
    Waiting(Moment),
    Confirmed,
}

/// Where an entity belongs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    Prediction,
    /// By the user's choice. Its predicted ticks can still be drawn.
    View,
    /// A streamed client does not predict it.
    ViewAlone,
}

impl Place {
    pub(super) fn moment(self, times: Times) -> Moment {
        match self {
            Self::Predicted => times.picture,
            Self::Switching(moment) | Self::Waiting(moment) => moment,
            Self::Confirmed => times.view,
        }
    }

    /// The place after a frame that took `step` ticks. `before` is when it was drawn in the last one.
    pub(super) fn next(self, goal: Goal, before: Option<Moment>, now: Times, step: f32) -> Self {
        let end = if goal == Goal::Prediction { Self::Predicted } else { Self::Confirmed };
        let Some(before) = before.filter(|_| self != end) else { return end };
        let slower = before.plus((1.0 - MAX_STRETCH) * step);
        let faster = before.plus((1.0 + MAX_STRETCH) * step);
        match goal {
            Goal::Prediction if faster.since(now.picture) < 0.0 => {
                Self::Switching(faster.at_least(now.view))
            }
            Goal::View if slower.since(now.view) > 0.0 => {
                Self::Switching(slower.at_most(now.picture))
            }
            Goal::ViewAlone if before.since(now.view) > 0.0 => Self::Waiting(before),
            _ => end,
        }
    }
}
