//! The one way to split a budget: among files, the parts of an input, or the pieces of a run.

/// The smallest budget that holds a marker and something to read.
pub const MIN_BUDGET: usize = 60;
/// Text on the two sides of a seam can be split into tokens differently once it is joined.
const SEAM: usize = 3;

/// What is left of a budget that several outputs share.
#[derive(Clone, Copy)]
pub struct SharedBudget {
    left: usize,
}

impl SharedBudget {
    pub fn new(budget: usize) -> Self {
        Self { left: budget }
    }

    /// The least budget that this many outputs can share.
    pub fn least(outputs: usize) -> usize {
        outputs * (MIN_BUDGET + SEAM)
    }

    pub fn serves(self, outputs: usize) -> bool {
        self.left + SEAM >= Self::least(outputs)
    }

    /// The next output's budget, if so many outputs are still to come, itself included.
    pub fn share(self, outputs: usize) -> usize {
        MIN_BUDGET.max(self.left.saturating_sub((outputs - 1) * SEAM) / outputs)
    }

    pub fn spend(&mut self, tokens: usize) {
        self.left = self.left.saturating_sub(tokens + SEAM);
    }

    /// Serves outputs of these sizes, the smallest first, so that each leaves what it does not
    /// need to the larger. `make` takes an output's index and budget, and gives the tokens used.
    pub fn split<E>(
        mut self,
        sizes: &[u64],
        mut make: impl FnMut(usize, usize) -> Result<usize, E>,
    ) -> Result<(), E> {
        let mut order: Vec<usize> = (0..sizes.len()).collect();
        order.sort_by_key(|&at| sizes[at]);
        for (served, at) in order.into_iter().enumerate() {
            self.spend(make(at, self.share(sizes.len() - served))?);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_small_output_leaves_goes_to_the_large() {
        let (sizes, mut shares) = ([5000, 20, 900], [0; 3]);
        let make = |at: usize, share: usize| {
            shares[at] = share;
            Ok::<_, ()>(share.min(sizes[at] as usize))
        };
        SharedBudget::new(1000).split(&sizes, make).unwrap();
        assert_eq!(shares, [487, 331, 487]);
    }
}
