//! Writes coverage as an lcov tracefile.

use std::io::{self, Write};

use super::{Coverage, Share};

impl Coverage<'_> {
    pub fn write_lcov(&self, out: &mut dyn Write) -> io::Result<()> {
        for (path, file) in &self.files {
            writeln!(out, "TN:\nSF:{}", self.path(path).to_string_lossy().replace('\n', " "))?;
            // A name must be a function's alone.
            let name = |(line, name): &(usize, String)| match file
                .functions
                .keys()
                .filter(|it| it.1 == *name)
                .count()
            {
                1 => name.clone(),
                _ => format!("{name}.{line}"),
            };
            file.functions.keys().try_for_each(|key| writeln!(out, "FN:{},{}", key.0, name(key)))?;
            file.functions.iter().try_for_each(|(key, hits)| writeln!(out, "FNDA:{hits},{}", name(key)))?;
            totals(out, "FN", file.function_runs().collect())?;
            for (block, branch) in file.branches.values().enumerate() {
                for (side, count) in branch.taken.iter().enumerate() {
                    let count = if branch.taken == [0; 2] { "-".to_owned() } else { count.to_string() };
                    writeln!(out, "BRDA:{},{block},{side},{count}", branch.location.line)?;
                }
            }
            totals(out, "BR", file.side_runs().collect())?;
            file.lines.iter().try_for_each(|(line, hits)| writeln!(out, "DA:{line},{hits}"))?;
            totals(out, "L", file.line_runs().collect())?;
            writeln!(out, "end_of_record")?;
        }
        Ok(())
    }
}

fn totals(out: &mut dyn Write, kind: &str, Share { run, all }: Share) -> io::Result<()> {
    writeln!(out, "{kind}F:{all}\n{kind}H:{run}")
}
