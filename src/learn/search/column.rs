//! A term's values on many objects at once, and the operations that make one column from another.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashSet, FxHasher};

use crate::ecore::{ClassId, FeatureId, Scalar};
use crate::model::{Datum, Model, ObjectId, StrId};

/// A number, or the id of an object, a string or a literal. NaN stands for no value, and so compares with nothing.
///
/// Ids are those of the row's model, which is enough, as a test never looks beyond one model.
pub type Cell = f64;

/// The objects that terms are evaluated on, one a row.
pub struct Table<'a> {
    pub models: Vec<&'a Model>,
    pub objects: Vec<ObjectId>,
}

/// The value of a term in each row of a table.
#[derive(Clone)]
pub struct Column {
    /// One cell a row; for a collection, the elements of all rows, end to end.
    pub cells: Vec<Cell>,
    /// For a collection, where each row starts, and where the last one ends.
    starts: Option<Vec<u32>>,
    /// The rows whose path meets no `null` before its end.
    pub defined: FixedBitSet,
}

/// The set of the indexes below `len` that pass `test`.
#[inline]
pub fn bits(len: usize, mut test: impl FnMut(usize) -> bool) -> FixedBitSet {
    const WIDTH: usize = usize::BITS as usize;
    let block =
        |start: usize| (start..len.min(start + WIDTH)).fold(0, |block, i| block | usize::from(test(i)) << (i - start));
    FixedBitSet::with_capacity_and_blocks(len, (0..len).step_by(WIDTH).map(block))
}

/// The positions at which `test` holds of the two cells.
#[inline]
pub fn bits_of_pairs(left: &[Cell], right: &[Cell], test: impl Fn(Cell, Cell) -> bool) -> FixedBitSet {
    let block = |(left, right): (&[Cell], &[Cell])| {
        left.iter().zip(right).enumerate().fold(0, |block, (i, (&a, &b))| block | usize::from(test(a, b)) << i)
    };
    let width = usize::BITS as usize;
    FixedBitSet::with_capacity_and_blocks(left.len(), left.chunks(width).zip(right.chunks(width)).map(block))
}

pub fn object(cell: Cell) -> ObjectId {
    ObjectId(cell as u32)
}

pub fn text(model: &Model, cell: Cell) -> &str {
    model.text(StrId(cell as u32))
}

fn cell(model: &Model, value: Datum) -> Cell {
    match value {
        Scalar::Null => Cell::NAN,
        Scalar::Bool(value) => u8::from(value).into(),
        Scalar::Int(value) | Scalar::Date(value) => value as Cell,
        // Adding zero turns -0 into 0, so that equal numbers have equal bits.
        Scalar::Real(value) => value + 0.0,
        Scalar::BigInt(digits) | Scalar::Decimal(digits) => model.text(digits).parse().unwrap_or(Cell::NAN),
        Scalar::Text(text) => text.0.into(),
        Scalar::Literal(literal) => literal.0.into(),
    }
}

/// Removes the binary rounding error of a sum or product, since OCL's reals are decimal.
pub fn as_decimal(value: Cell) -> Cell {
    if value.fract() == 0.0 || value.abs() > 1e6 { value } else { (value * 1e9).round() / 1e9 }
}

impl Column {
    pub fn is_many(&self) -> bool {
        self.starts.is_some()
    }

    pub fn rows(&self) -> usize {
        self.defined.len()
    }

    /// Where a row's values are among the cells.
    #[inline]
    pub fn range(&self, row: usize) -> Range<usize> {
        match &self.starts {
            Some(starts) => starts[row] as usize..starts[row + 1] as usize,
            None => row..row + usize::from(!self.cells[row].is_nan()),
        }
    }

    /// A row's values: none for `null`.
    #[inline]
    pub fn row(&self, row: usize) -> &[Cell] {
        &self.cells[self.range(row)]
    }

    /// The rows that have a single value which passes `test`.
    #[inline]
    pub fn matching(&self, test: impl Fn(Cell) -> bool) -> FixedBitSet {
        bits_of_pairs(&self.cells, &self.cells, |cell, _| test(cell))
    }

    /// The rows that have a single value.
    pub fn present(&self) -> FixedBitSet {
        self.matching(|cell| !cell.is_nan())
    }

    /// Equal for columns with the same values in the same order.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = FxHasher::default();
        self.cells.iter().for_each(|cell| hasher.write_u64(cell.to_bits().rotate_right(40)));
        (&self.starts, self.defined.as_slice()).hash(&mut hasher);
        hasher.finish()
    }

    /// A number for each defined row.
    pub fn measure(&self, measure: impl Fn(usize) -> Cell) -> Column {
        let mut cells = vec![Cell::NAN; self.rows()];
        self.defined.ones().for_each(|row| cells[row] = measure(row));
        Column { cells, starts: None, defined: self.defined.clone() }
    }

    /// A value for each row that has any, from its values.
    pub fn pick(&self, pick: impl Fn(usize, &[Cell]) -> Option<Cell>) -> Column {
        Column::single(self.measure(|row| pick(row, self.row(row)).unwrap_or(Cell::NAN)).cells)
    }

    pub fn combine(&self, other: &Column, combine: impl Fn(Cell, Cell) -> Cell) -> Column {
        Column::single(self.cells.iter().zip(&other.cells).map(|(&a, &b)| as_decimal(combine(a, b))).collect())
    }

    /// The elements that pass `keep`, which gets the row and the index of the cell.
    pub fn filter(&self, keep: impl Fn(usize, usize) -> bool) -> Column {
        let kept =
            |row, cells: &mut Vec<Cell>| cells.extend(self.range(row).filter(|&i| keep(row, i)).map(|i| self.cells[i]));
        Column::collect(self.defined.clone(), usize::MAX, kept).expect("there is no limit")
    }

    /// A single-valued column that is defined wherever it has a value.
    fn single(cells: Vec<Cell>) -> Column {
        Column { defined: bits_of_pairs(&cells, &cells, |cell, _| !cell.is_nan()), cells, starts: None }
    }

    /// A collection whose rows `fill` appends, unless it gets more than `limit` cells.
    fn collect(defined: FixedBitSet, limit: usize, mut fill: impl FnMut(usize, &mut Vec<Cell>)) -> Option<Column> {
        let (mut cells, mut starts) = (Vec::with_capacity(defined.len()), Vec::with_capacity(defined.len() + 1));
        starts.push(0);
        for row in 0..defined.len() {
            fill(row, &mut cells);
            starts.push((cells.len() <= limit).then_some(cells.len() as u32)?);
        }
        Some(Column { cells, starts: Some(starts), defined })
    }
}

impl<'a> Table<'a> {
    pub fn len(&self) -> usize {
        self.objects.len()
    }

    /// A table with a row for each element of a collection of objects.
    pub fn of_elements(&self, collection: &Column) -> Table<'a> {
        let models = (0..self.len()).flat_map(|row| std::iter::repeat_n(self.models[row], collection.range(row).len()));
        Table { models: models.collect(), objects: collection.cells.iter().map(|&cell| object(cell)).collect() }
    }

    pub fn subject(&self) -> Column {
        Column::single(self.objects.iter().map(|object| object.0.into()).collect())
    }

    pub fn extent(&self, class: ClassId, limit: usize) -> Option<Column> {
        Column::collect(bits(self.len(), |_| true), limit, |row, cells| {
            let start = cells.len();
            cells.extend(self.models[row].instances(class).map(|object| Cell::from(object.0)));
            // In the file's order, it is seen to equal a containment that holds them all.
            cells[start..].sort_unstable_by(Cell::total_cmp);
        })
    }

    pub fn step(&self, source: &Column, feature: FeatureId, limit: usize) -> Option<Column> {
        let declared = &self.models.first()?.metamodel()[feature];
        let (is_reference, is_many) = (declared.is_reference(), declared.is_many());
        let single = |model: &Model, source: Cell| match is_reference {
            true => model.targets(object(source), feature).first().map_or(Cell::NAN, |target| target.0.into()),
            false => cell(model, model.value(object(source), feature)),
        };
        let defined = if source.is_many() { source.defined.clone() } else { source.present() };
        if !source.is_many() && !is_many {
            let value =
                |(&source, &model): (&Cell, &&Model)| if source.is_nan() { source } else { single(model, source) };
            return Some(Column {
                cells: source.cells.iter().zip(&self.models).map(value).collect(),
                starts: None,
                defined,
            });
        }
        Column::collect(defined, limit, |row, cells| {
            let (model, sources) = (self.models[row], source.row(row));
            if !is_many {
                return cells.extend(sources.iter().map(|&source| single(model, source)).filter(|cell| !cell.is_nan()));
            }
            for source in sources.iter().map(|&source| object(source)) {
                if cells.len() > limit {
                    break;
                } else if is_reference {
                    cells.extend(model.targets(source, feature).iter().map(|target| Cell::from(target.0)));
                } else {
                    cells.extend(model.values(source, feature).iter().map(|&value| cell(model, value)));
                }
            }
        })
    }

    pub fn cast(&self, source: &Column, class: ClassId) -> Column {
        let fits = |row: usize, cell: Cell| self.models[row].is_kind_of(object(cell), class);
        match source.is_many() {
            true => source.filter(|row, index| fits(row, source.cells[index])),
            false => source.pick(|row, cells| cells.first().copied().filter(|&cell| fits(row, cell))),
        }
    }

    /// What is reached from each row's object by following `path` once or more.
    pub fn closure(&self, path: &[FeatureId], limit: usize) -> Option<Column> {
        let (mut met, mut pending) = (FxHashSet::default(), Vec::new());
        Column::collect(bits(self.len(), |_| true), limit, |row, cells| {
            met.clear();
            pending.push((self.objects[row], 0));
            while let Some((from, step)) = pending.pop() {
                for &target in self.models[row].targets(from, path[step]) {
                    if step + 1 < path.len() {
                        pending.push((target, step + 1));
                    } else if met.insert(target) {
                        cells.push(target.0.into());
                        pending.push((target, 0));
                    }
                }
            }
        })
    }
}
