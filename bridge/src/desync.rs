use bevy::prelude::*;
use retick_connection::SavedReport;

/// A desync has been explained. The match goes on from the relay's state without the app's help.
/// Between peers it ends, and the report calls the peer with the earlier seat the relay.
///
/// It dereferences to the report and its file's path, and prints as a few readable lines.
#[derive(Message, Clone, Debug, Deref)]
pub struct DesyncReported(pub SavedReport);
