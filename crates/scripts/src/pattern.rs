//! The user's own rules: code in which `$name` stands for any one node.

use redden_model::Language;
use tree_sitter::Node;

use crate::script::{children, span};
use crate::{Edit, Script};

/// Stands for the `$` while the pattern is parsed.
const HOLE: &str = "hole__";

pub struct Pattern<'a> {
    name: &'a str,
    shape: Shape,
    replacement: &'a str,
}

enum Shape {
    Hole(String),
    Leaf(String),
    Node(&'static str, Vec<Shape>),
}

impl<'a> Pattern<'a> {
    pub fn new(
        language: Language,
        name: &'a str,
        pattern: &str,
        replacement: &'a str,
    ) -> Result<Self, String> {
        let text = pattern.trim().replace('$', HOLE);
        let script =
            Script::parse(language, "", &text).ok().filter(|script| script.unread_line().is_none());
        let script = script.ok_or_else(|| format!("its pattern is not {language}"))?;
        let mut top = script.root();
        while let [only] = children(top)[..] {
            top = only;
        }
        match shape(&script, top) {
            Shape::Hole(_) => {
                Err("its pattern is only a placeholder, which would match everything".into())
            }
            shape => Ok(Self { name, shape, replacement }),
        }
    }

    pub(crate) fn edit(&self, script: &Script<'_>, node: Node<'_>) -> Option<Edit> {
        let mut bound = Vec::new();
        fits(&self.shape, script, node, &mut bound).then(|| {
            let mut parts = self.replacement.split('$');
            let mut replacement = parts.next().unwrap_or_default().to_owned();
            for part in parts {
                let (name, rest) = part.split_at(
                    part.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(part.len()),
                );
                replacement += &match bound.iter().find(|(known, _)| *known == name) {
                    // What has an operator of its own keeps its grouping.
                    Some(&(_, node))
                        if crate::grammars::has(script.grammar.operations, node.kind()) =>
                    {
                        format!("({}){rest}", script.code(node))
                    }
                    Some(&(_, node)) => format!("{}{rest}", script.code(node)),
                    None => format!("${part}"),
                };
            }
            Edit { mutator: self.name.into(), span: span(node), replacement, description: None }
        })
    }
}

fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    children(node)
        .into_iter()
        .filter(|child| child.kind() != "," && child.kind() != "comment")
        .collect()
}

fn shape(script: &Script<'_>, node: Node<'_>) -> Shape {
    let code = script.code(node);
    match code
        .strip_prefix(HOLE)
        .filter(|name| name.chars().all(|it| it.is_alphanumeric() || it == '_'))
    {
        Some(name) => Shape::Hole(name.into()),
        None if node.child_count() == 0 => Shape::Leaf(code.into()),
        None => Shape::Node(
            node.kind(),
            parts(node).into_iter().map(|part| shape(script, part)).collect(),
        ),
    }
}

fn fits<'s, 't>(
    shape: &'s Shape,
    script: &Script<'_>,
    node: Node<'t>,
    bound: &mut Vec<(&'s str, Node<'t>)>,
) -> bool {
    match shape {
        Shape::Leaf(code) => node.child_count() == 0 && code == script.code(node),
        Shape::Hole(name) => {
            bound.push((name, node));
            node.is_named()
                && bound.iter().all(|&(known, earlier)| {
                    known != name || script.code(earlier) == script.code(node)
                })
        }
        Shape::Node(kind, _) if *kind != node.kind() => false,
        Shape::Node(_, shapes) => {
            let parts = parts(node);
            parts.len() == shapes.len()
                && shapes.iter().zip(parts).all(|(shape, part)| fits(shape, script, part, bound))
        }
    }
}
