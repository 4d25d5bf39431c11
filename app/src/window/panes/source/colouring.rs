//! Colours text by the tokens of the kernel's lexer.

use std::ops::Range;

use egui::Color32;
use egui::text::{LayoutJob, TextFormat};
use skep_kernel::lexer::{Token, TokenKind};

use crate::window::look::{self, Colors, sizes};

/// `tokens` are those of the whole text.
pub fn coloured(colors: &Colors, text: &str, tokens: &[Token], part: Range<usize>) -> LayoutJob {
    let (mut job, mut at) = (LayoutJob::default(), part.start);
    let mut append = |end: usize, color| {
        let end = end.clamp(at, part.end);
        if let Some(piece) = text.get(at..end).filter(|piece| !piece.is_empty()) {
            job.append(piece, 0.0, format(color));
            at = end;
        }
    };
    let tokens = &tokens[tokens.partition_point(|token| token.span.range().end <= part.start)..];
    for token in tokens.iter().take_while(|token| token.span.range().start < part.end) {
        append(token.span.range().end, token_color(colors, &token.kind));
    }
    append(part.end, colors.text);
    if job.sections.is_empty() {
        job.append("", 0.0, format(colors.text));
    }
    job
}

fn format(color: Color32) -> TextFormat {
    TextFormat {
        line_height: Some(sizes().line),
        valign: egui::Align::Center,
        ..TextFormat::simple(look::code(), color)
    }
}

fn token_color(colors: &Colors, kind: &TokenKind) -> Color32 {
    match kind {
        TokenKind::Symbol(symbol) if symbol.starts_with(char::is_alphabetic) => colors.keyword,
        TokenKind::Symbol(_) => colors.accent.lerp_to_gamma(colors.subdued, 0.6),
        TokenKind::Comment | TokenKind::Pragma(..) => colors.subdued,
        TokenKind::Invalid(..) => colors.violated,
        TokenKind::Name(_) | TokenKind::End => colors.text,
        _ => colors.literal,
    }
}
