//! The history of an animation: a tree of steps with one cursor.
//!
//! Stepping back and choosing again makes a branch, so nothing is lost. A branch is the way from the root to a leaf,
//! its tip. Histories get very deep, so nothing here recurses.

use std::hash::Hash;
use std::sync::OnceLock;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{State, Step};

/// What the history needs to know of a step.
pub trait Transition: PartialEq {
    type State: Clone + Eq + Hash;

    fn target(&self) -> &Self::State;
}

impl Transition for Step {
    type State = State;

    fn target(&self) -> &State {
        &self.target
    }
}

/// A place in a [`History`]. It stays valid when the place is deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(usize);

impl NodeId {
    pub const ROOT: Self = Self(0);
}

struct Node<T> {
    /// The node before, and the step from there. The root has neither.
    origin: Option<(NodeId, T)>,
    /// Oldest first.
    children: Vec<NodeId>,
    depth: usize,
    /// The number of the branch that was growing when the node was made.
    branch: usize,
    /// An index into `History::visits`.
    state: usize,
    deleted: bool,
}

/// One line of the history drawn like a commit graph. Every lane left of `lane` has a rail that passes by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RailRow {
    pub node: NodeId,
    pub lane: usize,
    /// The node hangs on the lane to its left, not on its own.
    pub forks: bool,
    /// The lane in which the current branch leaves the row downwards.
    pub current_lane: Option<usize>,
}

/// The whole tree as rows. A later branch follows directly after the node that it leaves.
#[derive(Debug, Default)]
pub struct Rails {
    pub rows: Vec<RailRow>,
    /// The tips of all branches, oldest branch first.
    pub tips: Vec<NodeId>,
    pub lanes: usize,
    row_of: Vec<usize>,
}

impl Rails {
    pub fn row_of(&self, node: NodeId) -> usize {
        self.row_of[node.0]
    }
}

pub struct History<T: Transition> {
    nodes: Vec<Node<T>>,
    /// Each state, and the nodes that reach it, oldest first.
    visits: IndexMap<T::State, Vec<NodeId>, FxBuildHasher>,
    /// The current branch from root to tip, indexed by depth.
    path: Vec<NodeId>,
    cursor: NodeId,
    branches: usize,
    names: FxHashMap<usize, String>,
    /// The first node of each deletion, and where the cursor was.
    deletions: Vec<(NodeId, NodeId)>,
    rails: OnceLock<Rails>,
}

impl<T: Transition> History<T> {
    pub fn new(root: T::State) -> Self {
        Self {
            nodes: vec![Node { origin: None, children: Vec::new(), depth: 0, branch: 1, state: 0, deleted: false }],
            visits: IndexMap::from_iter([(root, vec![NodeId::ROOT])]),
            path: vec![NodeId::ROOT],
            cursor: NodeId::ROOT,
            branches: 1,
            names: FxHashMap::default(),
            deletions: Vec::new(),
            rails: OnceLock::new(),
        }
    }

    pub fn cursor(&self) -> NodeId {
        self.cursor
    }

    /// The current branch from root to tip. The cursor is on it.
    pub fn path(&self) -> &[NodeId] {
        &self.path
    }

    pub fn tip(&self) -> NodeId {
        self.path[self.path.len() - 1]
    }

    pub fn is_on_path(&self, node: NodeId) -> bool {
        self.path.get(self.depth(node)) == Some(&node)
    }

    pub fn is_tip(&self, node: NodeId) -> bool {
        self.nodes[node.0].children.is_empty()
    }

    /// How many steps lead from the root to the node.
    pub fn depth(&self, node: NodeId) -> usize {
        self.nodes[node.0].depth
    }

    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        self.nodes[node.0].origin.as_ref().map(|(parent, _)| *parent)
    }

    /// The node after the cursor on the current branch.
    pub fn next(&self) -> Option<NodeId> {
        self.path.get(self.depth(self.cursor) + 1).copied()
    }

    /// The step that leads to the node.
    pub fn step(&self, node: NodeId) -> Option<&T> {
        self.nodes[node.0].origin.as_ref().map(|(_, step)| step)
    }

    pub fn state(&self, node: NodeId) -> &T::State {
        self.visits.get_index(self.nodes[node.0].state).expect("every node has a state").0
    }

    /// The oldest node, on any branch, that reached this node's state before it did.
    pub fn repeats(&self, node: NodeId) -> Option<NodeId> {
        let visits = &self.visits[self.nodes[node.0].state];
        visits.iter().copied().find(|visit| !self.nodes[visit.0].deleted).filter(|&first| first != node)
    }

    /// Takes a step from the cursor. A step that was taken there before is followed, not added again.
    pub fn take(&mut self, step: T) -> NodeId {
        let known = self.nodes[self.cursor.0].children.iter().copied().find(|&child| self.step(child) == Some(&step));
        let node = known.unwrap_or_else(|| self.add(self.cursor, step));
        self.go_to(node);
        node
    }

    /// Moves the cursor, and changes the current branch only if the node is not on it.
    pub fn go_to(&mut self, node: NodeId) {
        if self.nodes[node.0].deleted {
            return;
        }
        self.cursor = node;
        if !self.is_on_path(node) {
            let off_path: Vec<_> = self.ancestry(node).take_while(|&node| !self.is_on_path(node)).collect();
            self.path.truncate(self.depth(node) + 1 - off_path.len());
            self.path.extend(off_path.into_iter().rev());
            self.complete_path();
        }
    }

    pub fn branch_name(&self, tip: NodeId) -> String {
        let branch = self.nodes[tip.0].branch;
        self.names.get(&branch).cloned().unwrap_or_else(|| format!("Branch {branch}"))
    }

    pub fn is_named(&self, tip: NodeId) -> bool {
        self.names.contains_key(&self.nodes[tip.0].branch)
    }

    /// The name stays with the branch as it grows. A blank name restores the default.
    pub fn name_branch(&mut self, tip: NodeId, name: &str) {
        let branch = self.nodes[tip.0].branch;
        match name.trim() {
            "" => self.names.remove(&branch),
            name => self.names.insert(branch, name.to_owned()),
        };
    }

    /// Deletes the steps that no other branch shares. The only branch cannot be deleted.
    pub fn delete_branch(&mut self, tip: NodeId) -> bool {
        let has_sibling = |node| self.parent(node).is_some_and(|parent| self.nodes[parent.0].children.len() > 1);
        let first = self.ancestry(tip).find(|&node| has_sibling(node));
        first.is_some_and(|first| self.delete_from(first))
    }

    /// Deletes a step and all that follow it. A cursor among them moves to the step before.
    pub fn delete_from(&mut self, first: NodeId) -> bool {
        let Some(parent) = self.parent(first).filter(|_| !self.nodes[first.0].deleted) else { return false };
        self.deletions.push((first, self.cursor));
        self.nodes[parent.0].children.retain(|&child| child != first);
        self.update_from(first, |node| node.deleted = true);
        if self.nodes[self.cursor.0].deleted {
            self.cursor = parent;
        }
        if self.is_on_path(first) {
            self.path.truncate(self.depth(first));
        }
        self.complete_path();
        true
    }

    pub fn can_undo(&self) -> bool {
        !self.deletions.is_empty()
    }

    /// Brings back the latest deletion, and the cursor as it was then.
    pub fn undo_delete(&mut self) {
        let Some((first, cursor)) = self.deletions.pop() else { return };
        let parent = self.parent(first).expect("the root is never deleted");
        let branch = self.nodes[first.0].branch;
        // The branch may have grown another way since, and two tips must not share a name.
        let regrown = self.nodes[parent.0].children.iter().any(|child| self.nodes[child.0].branch == branch);
        let restored = if regrown { self.new_branch() } else { branch };
        self.update_from(first, |node| {
            node.deleted = false;
            if node.branch == branch {
                node.branch = restored;
            }
        });
        let siblings = &mut self.nodes[parent.0].children;
        siblings.insert(siblings.partition_point(|sibling| sibling.0 < first.0), first);
        self.complete_path();
        self.go_to(cursor);
    }

    /// Computed once after each change of the tree or of the current branch.
    pub fn rails(&self) -> &Rails {
        self.rails.get_or_init(|| {
            let rows = Vec::with_capacity(self.nodes.len());
            let mut rails = Rails { rows, row_of: vec![0; self.nodes.len()], ..Rails::default() };
            let mut current_lane = None;
            let mut pending = vec![(NodeId::ROOT, 0, false)];
            while let Some((node, lane, forks)) = pending.pop() {
                if self.is_on_path(node) {
                    current_lane = (node != self.tip()).then_some(lane);
                }
                rails.row_of[node.0] = rails.rows.len();
                rails.rows.push(RailRow { node, lane, forks, current_lane });
                rails.lanes = rails.lanes.max(lane + 1);
                match self.nodes[node.0].children.split_first() {
                    Some((&oldest, later)) => {
                        pending.push((oldest, lane, false));
                        pending.extend(later.iter().rev().map(|&child| (child, lane + 1, true)));
                    }
                    None => rails.tips.push(node),
                }
            }
            rails.tips.sort_by_key(|tip| self.nodes[tip.0].branch);
            rails
        })
    }

    fn add(&mut self, parent: NodeId, step: T) -> NodeId {
        let node = NodeId(self.nodes.len());
        let branch = if self.is_tip(parent) { self.nodes[parent.0].branch } else { self.new_branch() };
        let visits = self.visits.entry(step.target().clone());
        let state = visits.index();
        visits.or_default().push(node);
        let depth = self.depth(parent) + 1;
        self.nodes[parent.0].children.push(node);
        let origin = Some((parent, step));
        self.nodes.push(Node { origin, children: Vec::new(), depth, branch, state, deleted: false });
        node
    }

    fn new_branch(&mut self) -> usize {
        self.branches += 1;
        self.branches
    }

    /// The node, its parent, and so on to the root.
    fn ancestry(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| self.parent(node))
    }

    fn complete_path(&mut self) {
        while let Some(&oldest) = self.nodes[self.tip().0].children.first() {
            self.path.push(oldest);
        }
        self.rails.take();
    }

    fn update_from(&mut self, first: NodeId, update: impl Fn(&mut Node<T>)) {
        let mut pending = vec![first];
        while let Some(node) = pending.pop() {
            update(&mut self.nodes[node.0]);
            pending.extend(&self.nodes[node.0].children);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A step is the state that it leads to.
    impl Transition for u32 {
        type State = u32;

        fn target(&self) -> &u32 {
            self
        }
    }

    fn walk(history: &mut History<u32>, states: impl IntoIterator<Item = u32>) -> Vec<NodeId> {
        states.into_iter().map(|state| history.take(state)).collect()
    }

    /// 0-1-2-3, and 1-4-5 with the cursor at its tip.
    fn forked() -> (History<u32>, Vec<NodeId>, Vec<NodeId>) {
        let mut history = History::new(0);
        let first = walk(&mut history, [1, 2, 3]);
        history.go_to(first[0]);
        let second = walk(&mut history, [4, 5]);
        (history, first, second)
    }

    fn drawn(history: &History<u32>) -> Vec<(u32, usize)> {
        history.rails().rows.iter().map(|row| (*history.state(row.node), row.lane)).collect()
    }

    fn names(history: &History<u32>) -> Vec<String> {
        history.rails().tips.iter().map(|&tip| history.branch_name(tip)).collect()
    }

    #[test]
    fn choosing_again_makes_a_branch_beside_the_fork() {
        let (history, _, second) = forked();
        assert_eq!(drawn(&history), [(0, 0), (1, 0), (4, 1), (5, 1), (2, 0), (3, 0)]);
        let lanes: Vec<_> = history.rails().rows.iter().map(|row| row.current_lane).collect();
        assert_eq!(lanes, [Some(0), Some(0), Some(1), None, None, None]);
        assert_eq!(history.tip(), second[1]);
    }

    #[test]
    fn choosing_the_same_again_follows_the_branch() {
        let (mut history, first, _) = forked();
        history.go_to(first[0]);
        assert_eq!(history.take(2), first[1]);
        assert_eq!((history.next(), history.rails().tips.len()), (Some(first[2]), 2));
    }

    #[test]
    fn stepping_back_keeps_the_current_branch() {
        let (mut history, first, second) = forked();
        history.go_to(first[0]);
        assert_eq!(history.next(), Some(second[0]));
    }

    #[test]
    fn a_name_stays_with_its_growing_branch() {
        let (mut history, _, second) = forked();
        history.name_branch(second[1], " detour ");
        history.take(6);
        assert_eq!(names(&history), ["Branch 1", "detour"]);
    }

    #[test]
    fn deleting_a_branch_keeps_shared_steps_and_can_be_undone() {
        let (mut history, first, second) = forked();
        let before = drawn(&history);
        assert!(history.delete_branch(first[2]));
        assert_eq!(drawn(&history), [(0, 0), (1, 0), (4, 0), (5, 0)]);
        assert!(!history.delete_branch(second[1]));
        history.undo_delete();
        assert_eq!((drawn(&history), history.cursor(), history.can_undo()), (before, second[1], false));
    }

    #[test]
    fn the_cursor_leaves_deleted_steps_and_cannot_return() {
        let (mut history, first, second) = forked();
        history.delete_branch(second[1]);
        history.go_to(second[0]);
        assert_eq!((history.cursor(), history.tip()), (first[0], first[2]));
    }

    #[test]
    fn steps_restored_beside_new_ones_become_their_own_branch() {
        let mut history = History::new(0);
        let nodes = walk(&mut history, [1, 2]);
        history.delete_from(nodes[1]);
        history.take(3);
        history.undo_delete();
        assert_eq!(names(&history), ["Branch 1", "Branch 2"]);
        assert_eq!(history.cursor(), nodes[1]);
    }

    #[test]
    fn a_repeated_state_names_its_first_visit_that_still_exists() {
        let (mut history, first, _) = forked();
        let again = history.take(3);
        assert_eq!((history.repeats(again), history.repeats(first[2])), (Some(first[2]), None));
        history.delete_branch(first[2]);
        assert_eq!(history.repeats(again), None);
    }

    #[test]
    fn a_very_deep_history_needs_no_deep_stack() {
        let mut history = History::new(0);
        let nodes = walk(&mut history, 1..=200_000);
        history.delete_from(nodes[0]);
        assert_eq!(history.rails().rows.len(), 1);
        history.undo_delete();
        assert_eq!(history.rails().row_of(history.cursor()), 200_000);
    }
}
