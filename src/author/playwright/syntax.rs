//! A test file as a small tree of its own, with only what an import can follow.

use std::path::Path;
use std::rc::Rc;

use oxc_allocator::Allocator;
use oxc_ast::ast::{self, Argument, BindingPattern, Expression, Statement};
use oxc_parser::Parser;
use oxc_span::{GetSpan, SourceType, Span};

use super::Gap;

pub const MOST_DEPTH: usize = 200;

pub struct Node {
    pub line: usize,
    pub kind: Kind,
}

pub enum Kind {
    Nothing,
    Text(String),
    Number(f64),
    Bool(bool),
    Regex {
        source: String,
        flags: String,
    },
    /// A template string.
    Joined(Vec<Node>),
    Name(String),
    Member(Box<Node>, Box<Node>),
    /// With `new` or without.
    Call(Box<Node>, Vec<Node>),
    List(Vec<Node>),
    /// A spread has no key.
    Object(Vec<(Option<String>, Node)>),
    Function(Rc<Function>),
    Await(Box<Node>),
    Not(Box<Node>),
    Arithmetic(char, Box<Node>, Box<Node>),
    /// `||` or `??`
    Or(Box<Node>, Box<Node>),
    Declare(Pattern, Box<Node>),
    Assign(String, Box<Node>),
    /// Statements that share the scope around them.
    Several(Vec<Node>),
    Block(Vec<Node>),
    If(Box<Node>, Box<Node>, Option<Box<Node>>),
    ForOf(Pattern, Box<Node>, Box<Node>),
    Return(Box<Node>),
    /// The default export.
    Export(Box<Node>),
    /// The module, and each local name with its name there.
    Import(String, Vec<(String, String)>),
    /// What it is, in words.
    Unsupported(&'static str),
}

pub struct Function {
    pub parameters: Vec<Pattern>,
    pub body: Vec<Node>,
}

pub enum Pattern {
    Name(String),
    Object(Vec<(String, Pattern)>),
    List(Vec<Pattern>),
    /// With the value that stands in for a missing one.
    Default(Box<Pattern>, Box<Node>),
    Skipped,
}

/// It needs a stack that is large in proportion to the text, as the parser has no limit of its own.
pub fn parse(file: &Path, text: &str) -> Result<Vec<Node>, Gap> {
    let line_starts = text.match_indices('\n').map(|(at, _)| at + 1).collect();
    let mut lowering = Lowering { line_starts, depth: 0, too_deep: None };
    let too_deep =
        |line| Gap::new(line, format!("it is nested deeper than the limit of {MOST_DEPTH}"));
    let mut brackets = 0_usize;
    for (at, sign) in text.bytes().enumerate() {
        brackets = (brackets + usize::from(b"([{".contains(&sign)))
            .saturating_sub(b")]}".contains(&sign).into());
        if brackets > MOST_DEPTH {
            return Err(too_deep(lowering.line_at(at)));
        }
    }
    let (allocator, language) =
        (Allocator::default(), SourceType::from_path(file).unwrap_or(SourceType::ts()));
    let parsed = Parser::new(&allocator, text, language).parse();
    if let Some(fault) = parsed.diagnostics.first() {
        let at = fault.labels.iter().next().map_or(0, |label| label.offset() as usize);
        let message = format!("it is not JavaScript or TypeScript: {}", fault.message);
        return Err(Gap::new(lowering.line_at(at), message));
    }
    let program = lowering.statements(&parsed.program.body);
    lowering.too_deep.map_or(Ok(program), |line| Err(too_deep(line)))
}

struct Lowering {
    line_starts: Vec<usize>,
    depth: usize,
    too_deep: Option<usize>,
}

impl Lowering {
    fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset) + 1
    }

    fn node(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> Kind) -> Node {
        let line = self.line_at(span.start as usize);
        if self.depth >= MOST_DEPTH {
            self.too_deep.get_or_insert(line);
            return Node { line, kind: Kind::Nothing };
        }
        self.depth += 1;
        let kind = lower(self);
        self.depth -= 1;
        Node { line, kind }
    }

    /// A function's declaration counts from the start of its block.
    fn statements(&mut self, all: &[Statement]) -> Vec<Node> {
        let (functions, rest): (Vec<_>, Vec<_>) =
            all.iter().partition(|it| matches!(it, Statement::FunctionDeclaration(_)));
        functions.into_iter().chain(rest).map(|it| self.statement(it)).collect()
    }

    fn statement(&mut self, statement: &Statement) -> Node {
        self.node(statement.span(), |own| match statement {
            Statement::ExpressionStatement(it) => own.expression(&it.expression).kind,
            Statement::BlockStatement(it) => Kind::Block(own.statements(&it.body)),
            Statement::IfStatement(it) => {
                let otherwise = it.alternate.as_ref().map(|it| own.statement(it).into());
                Kind::If(own.boxed(&it.test), own.statement(&it.consequent).into(), otherwise)
            }
            Statement::ForOfStatement(it) => match &it.left {
                ast::ForStatementLeft::VariableDeclaration(left)
                    if left.declarations.len() == 1 =>
                {
                    let item = own.pattern(&left.declarations[0].id);
                    Kind::ForOf(item, own.boxed(&it.right), own.statement(&it.body).into())
                }
                _ => Kind::Unsupported("this loop"),
            },
            Statement::ReturnStatement(it) => {
                Kind::Return(own.optional(it.argument.as_ref(), it.span))
            }
            Statement::ImportDeclaration(it) => {
                let named = |it: &ast::ImportDeclarationSpecifier| match it {
                    ast::ImportDeclarationSpecifier::ImportSpecifier(one) => {
                        (one.local.name.to_string(), one.imported.name().to_string())
                    }
                    whole => (whole.name().to_string(), whole.name().to_string()),
                };
                Kind::Import(
                    it.source.value.to_string(),
                    it.specifiers.iter().flatten().map(named).collect(),
                )
            }
            Statement::ExportDefaultDeclaration(it) => match it.declaration.as_expression() {
                Some(value) => Kind::Export(own.boxed(value)),
                None => Kind::Nothing,
            },
            Statement::ExportNamedDeclaration(it) => {
                it.declaration.as_ref().map_or(Kind::Nothing, |it| own.declaration(it))
            }
            Statement::EmptyStatement(_) => Kind::Nothing,
            Statement::TryStatement(_) => Kind::Unsupported("`try`"),
            Statement::ThrowStatement(_) => Kind::Unsupported("`throw`"),
            other if other.is_iteration_statement() => Kind::Unsupported("this loop"),
            other => other
                .as_declaration()
                .map_or(Kind::Unsupported("this statement"), |it| own.declaration(it)),
        })
    }

    fn declaration(&mut self, declaration: &ast::Declaration) -> Kind {
        let named = |id: &Option<ast::BindingIdentifier>| {
            id.as_ref().map_or(Pattern::Skipped, |id| Pattern::Name(id.name.to_string()))
        };
        match declaration {
            ast::Declaration::VariableDeclaration(all) => {
                let one = |it: &ast::VariableDeclarator| {
                    self.node(it.span, |own| {
                        Kind::Declare(own.pattern(&it.id), own.optional(it.init.as_ref(), it.span))
                    })
                };
                Kind::Several(all.declarations.iter().map(one).collect())
            }
            ast::Declaration::FunctionDeclaration(it) => {
                let function =
                    self.node(it.span, |own| own.function(&it.params, it.body.as_deref(), false));
                Kind::Declare(named(&it.id), function.into())
            }
            ast::Declaration::ClassDeclaration(it) => Kind::Declare(
                named(&it.id),
                self.node(it.span, |_| Kind::Unsupported("a class")).into(),
            ),
            // The rest are TypeScript's.
            _ => Kind::Nothing,
        }
    }

    fn function(
        &mut self,
        parameters: &ast::FormalParameters,
        body: Option<&ast::FunctionBody>,
        is_expression: bool,
    ) -> Kind {
        let parameter = |it: &ast::FormalParameter| match &it.initializer {
            Some(default) => {
                Pattern::Default(self.pattern(&it.pattern).into(), self.boxed(default))
            }
            None => self.pattern(&it.pattern),
        };
        let parameters = parameters.items.iter().map(parameter).collect();
        let mut body = body.map(|it| self.statements(&it.statements)).unwrap_or_default();
        if let Some(value) = body.pop_if(|_| is_expression) {
            body.push(Node { line: value.line, kind: Kind::Return(value.into()) });
        }
        Kind::Function(Rc::new(Function { parameters, body }))
    }

    fn pattern(&mut self, pattern: &BindingPattern) -> Pattern {
        match pattern {
            BindingPattern::BindingIdentifier(it) => Pattern::Name(it.name.to_string()),
            BindingPattern::ObjectPattern(it) => {
                let field = |it: &ast::BindingProperty| {
                    Some((it.key.static_name()?.to_string(), self.pattern(&it.value)))
                };
                Pattern::Object(it.properties.iter().filter_map(field).collect())
            }
            BindingPattern::ArrayPattern(it) => {
                let item = |it: &Option<BindingPattern>| {
                    it.as_ref().map_or(Pattern::Skipped, |it| self.pattern(it))
                };
                Pattern::List(it.elements.iter().map(item).collect())
            }
            BindingPattern::AssignmentPattern(it) => {
                Pattern::Default(self.pattern(&it.left).into(), self.boxed(&it.right))
            }
        }
    }

    fn boxed(&mut self, expression: &Expression) -> Box<Node> {
        self.expression(expression).into()
    }

    fn optional(&mut self, expression: Option<&Expression>, span: Span) -> Box<Node> {
        expression
            .map(|it| self.boxed(it))
            .unwrap_or_else(|| self.node(span, |_| Kind::Nothing).into())
    }

    fn spread_or(&mut self, expression: Option<&Expression>, span: Span) -> Node {
        expression
            .map(|it| self.expression(it))
            .unwrap_or_else(|| self.node(span, |_| Kind::Unsupported("`...`")))
    }

    fn call(&mut self, callee: &Expression, arguments: &[Argument]) -> Kind {
        let callee = self.boxed(callee);
        Kind::Call(
            callee,
            arguments.iter().map(|it| self.spread_or(it.as_expression(), it.span())).collect(),
        )
    }

    fn member(&mut self, member: &ast::MemberExpression) -> Kind {
        let key = match member {
            ast::MemberExpression::ComputedMemberExpression(it) => self.expression(&it.expression),
            ast::MemberExpression::StaticMemberExpression(it) => {
                self.node(it.property.span, |_| Kind::Text(it.property.name.to_string()))
            }
            ast::MemberExpression::PrivateFieldExpression(_) => {
                return Kind::Unsupported("a class");
            }
        };
        Kind::Member(self.boxed(member.object()), key.into())
    }

    fn expression(&mut self, expression: &Expression) -> Node {
        let expression = expression.get_inner_expression();
        self.node(expression.span(), |own| match expression {
            Expression::StringLiteral(it) => Kind::Text(it.value.to_string()),
            Expression::NumericLiteral(it) => Kind::Number(it.value),
            Expression::BooleanLiteral(it) => Kind::Bool(it.value),
            Expression::NullLiteral(_) => Kind::Nothing,
            Expression::RegExpLiteral(it) => Kind::Regex {
                source: it.regex.pattern.text.to_string(),
                flags: it.regex.flags.to_string(),
            },
            Expression::TemplateLiteral(it) => {
                let mut parts = Vec::new();
                for (place, piece) in it.quasis.iter().enumerate() {
                    let text =
                        piece.value.cooked.as_ref().map(ToString::to_string).unwrap_or_default();
                    parts.push(own.node(piece.span, |_| Kind::Text(text)));
                    parts.extend(it.expressions.get(place).map(|it| own.expression(it)));
                }
                Kind::Joined(parts)
            }
            Expression::Identifier(it) => Kind::Name(it.name.to_string()),
            Expression::CallExpression(it) => own.call(&it.callee, &it.arguments),
            Expression::NewExpression(it) => own.call(&it.callee, &it.arguments),
            Expression::ChainExpression(it) => {
                match (&it.expression, it.expression.member_expression()) {
                    (ast::ChainElement::CallExpression(it), _) => {
                        own.call(&it.callee, &it.arguments)
                    }
                    (_, member) => member.map_or(Kind::Unsupported("`?.`"), |it| own.member(it)),
                }
            }
            Expression::ArrayExpression(it) => Kind::List(
                it.elements.iter().map(|it| own.spread_or(it.as_expression(), it.span())).collect(),
            ),
            Expression::ObjectExpression(it) => {
                let field = |it: &ast::ObjectPropertyKind| match it {
                    ast::ObjectPropertyKind::SpreadProperty(it) => {
                        (None, own.expression(&it.argument))
                    }
                    ast::ObjectPropertyKind::ObjectProperty(it) => match it.key.static_name() {
                        Some(key) => (Some(key.to_string()), own.expression(&it.value)),
                        None => (None, own.node(it.span, |_| Kind::Unsupported("a computed key"))),
                    },
                };
                Kind::Object(it.properties.iter().map(field).collect())
            }
            Expression::ArrowFunctionExpression(it) => {
                own.function(&it.params, Some(&it.body), it.expression)
            }
            Expression::FunctionExpression(it) => {
                own.function(&it.params, it.body.as_deref(), false)
            }
            Expression::AwaitExpression(it) => Kind::Await(own.boxed(&it.argument)),
            Expression::UnaryExpression(it) => match (it.operator.as_str(), &it.argument) {
                ("!", value) => Kind::Not(own.boxed(value)),
                ("-", Expression::NumericLiteral(number)) => Kind::Number(-number.value),
                _ => Kind::Unsupported("this operator"),
            },
            Expression::BinaryExpression(it) => match it.operator.as_str().parse() {
                Ok(sign @ ('+' | '-' | '*')) => {
                    Kind::Arithmetic(sign, own.boxed(&it.left), own.boxed(&it.right))
                }
                _ => Kind::Unsupported("a comparison"),
            },
            Expression::LogicalExpression(it) if it.operator.as_str() != "&&" => {
                Kind::Or(own.boxed(&it.left), own.boxed(&it.right))
            }
            Expression::AssignmentExpression(it) if it.operator.as_str() == "=" => {
                let exports =
                    |it: &ast::MemberExpression| it.is_specific_member_access("module", "exports");
                match &it.left {
                    ast::AssignmentTarget::AssignmentTargetIdentifier(name) => {
                        Kind::Assign(name.name.to_string(), own.boxed(&it.right))
                    }
                    left if left.as_member_expression().is_some_and(exports) => {
                        Kind::Export(own.boxed(&it.right))
                    }
                    _ => Kind::Unsupported("this assignment"),
                }
            }
            Expression::ConditionalExpression(_) | Expression::LogicalExpression(_) => {
                Kind::Unsupported("a condition")
            }
            other => other
                .as_member_expression()
                .map_or(Kind::Unsupported("this expression"), |it| own.member(it)),
        })
    }
}
