//! Prices a parcel. The tests are green, and they leave three things unchecked: a parcel of
//! exactly the greatest weight, one with exactly the most items, and the late refund.

#[derive(Debug, PartialEq)]
pub enum Refusal {
    TooHeavy,
    TooManyItems,
}

#[derive(Debug, PartialEq)]
pub struct Cents(pub u32);

pub struct Carrier {
    pub most_grams: u32,
    pub most_items: u32,
}

impl Carrier {
    /// Five euros, and a cent for every ten grams.
    pub fn price(&self, item_grams: &[u32]) -> Result<Cents, Refusal> {
        if item_grams.len() as u32 > self.most_items {
            return Err(Refusal::TooManyItems);
        }
        let grams: u32 = item_grams.iter().sum();
        if grams > self.most_grams {
            return Err(Refusal::TooHeavy);
        }
        Ok(Cents(500 + grams / 10))
    }
}

pub fn label(town: &str) -> String {
    String::from("To: ") + town
}

/// Half of the price comes back when a parcel is late.
pub fn late_refund(price: Cents) -> Cents {
    Cents(price.0 / 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    const POST: Carrier = Carrier {
        most_grams: 2000,
        most_items: 3,
    };

    #[test]
    fn the_price_grows_with_the_weight() {
        assert_eq!(POST.price(&[300, 400]), Ok(Cents(570)));
    }

    #[test]
    fn the_label_names_the_town() {
        assert_eq!(label("Ghent"), "To: Ghent");
    }

    #[test]
    fn refuses_a_heavy_parcel() {
        assert_eq!(POST.price(&[5000]), Err(Refusal::TooHeavy));
    }

    #[test]
    fn refuses_too_many_items() {
        assert_eq!(POST.price(&[1; 9]), Err(Refusal::TooManyItems));
    }
}
