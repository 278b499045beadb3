//! The parts of a tick, in order. Systems within one run in the order that they were added.

use retick::prelude::*;

group! {
    pub(crate) Input;
    pub(crate) Action After=[Input];
    pub(crate) Movement After=[Action];
    pub(crate) Combat After=[Movement];
    pub(crate) Items After=[Combat];
    pub(crate) Respawn After=[Items]
}
